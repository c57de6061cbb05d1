"""Memory as a cache: entries, retrieval, the working set and what is learned."""
