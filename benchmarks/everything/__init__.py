"""Every optimizer, objective, interface, index and file format, on inputs of every kind."""
