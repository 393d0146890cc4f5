from myostage.cli.main import main

main()
