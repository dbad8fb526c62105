from basketry.cli import main

main(prog_name="basketry")
