"""One ZIP file that holds an installation: each table as JSON lines, and the stored files."""
