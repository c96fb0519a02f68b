"""Language models behind one protocol: hosted, in process, or scripted."""
