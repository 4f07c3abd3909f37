"""Finding faces: the detectors, and the search that scans them over a pyramid."""
