#!/usr/bin/env python3
from shop.project.cli import main

if __name__ == "__main__":
    main()
