from passlane.cli import main

main()
