"""Every optimizer, objective, feature, interface, index and file format, on varied inputs."""
