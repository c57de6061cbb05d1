from kcopilot.cli import main

main()
