from classicnets.cli import main

main()
