"""What people see: boards, progress and tables in the terminal."""
