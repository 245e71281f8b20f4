from fieldsex.cli import main

main()
