"""Our runs of the paper's experiments, beside what it prints and claims."""
