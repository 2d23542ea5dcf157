"""What `apc` and `peaks` share: the sample, the valley test and the hierarchy that they return."""
