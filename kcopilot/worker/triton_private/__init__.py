"""Everything that leans on Triton's private API. Tested with Triton 3.6 and 3.8."""
