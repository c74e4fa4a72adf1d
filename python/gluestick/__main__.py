"""`python -m gluestick` is the `gluestick` command."""

from _gluestick_command import main

main()
