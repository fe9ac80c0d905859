"""HTTP/1.1 on trio: guarded connections, a pool, and bounded replies."""
