"""Code features, roofline, estimates and bottleneck diagnosis."""
