from gazevote_bridge.cli import main

main()
