from askonce._cli import main

main()
