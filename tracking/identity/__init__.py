"""Naming faces: embedders, the gallery, and evidence that adds up along a track."""
