"""Head pose from Gabor pose eigenspaces (McKenna and Gong, section 5)."""
