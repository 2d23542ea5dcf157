"""The experiments of Ghosh et al. (2008) and Zhang et al. (2010), beside the published figures."""
