"""Finding plugins, and turning names and recipes into configured parts."""
