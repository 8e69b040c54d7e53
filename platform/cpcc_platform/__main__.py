from cpcc_platform.cli import main

main()
