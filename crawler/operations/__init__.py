"""What can be asked of a store. The command line and every other interface are thin shells over these."""
