"""The built-in objectives as kernels, in full and move by move, on centres and on labels."""
