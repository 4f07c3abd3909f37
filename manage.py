#!/usr/bin/env python
from facetrack_web.cli import main

if __name__ == "__main__":
    main()
