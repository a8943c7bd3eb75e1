"""`python -m lodlink`, which is the same as the `lodlink` command."""

from lodlink.cli.main import main

if __name__ == "__main__":
    main(prog_name="lodlink")
