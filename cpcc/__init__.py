"""Chat translation with role, coherence and consistency latents (Liang et al., ACL 2021)."""
