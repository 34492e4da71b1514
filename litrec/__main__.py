from litrec.cli import main

main()
