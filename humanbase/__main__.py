from humanbase.cli import main

main()
