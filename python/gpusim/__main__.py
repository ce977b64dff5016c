"""`python -m gpusim` is the `gpusim` command."""

from .installation import main

main()
