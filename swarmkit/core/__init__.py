"""The four interfaces and the one run loop. It knows no algorithm, file format or terminal."""
