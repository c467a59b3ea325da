"""Live use without I/O: samples and page reports go in, adaptations come out. Recordings replay it."""
