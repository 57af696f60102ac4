from parlascope.cli import main

main()
