"""Real parts for tests: the started product, Redis, PostgreSQL and Chromium.

`tests/conftest.py` offers them as fixtures.
"""
