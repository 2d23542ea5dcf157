"""The built-in values of `metric`, each with the kind of rows that it reads."""
