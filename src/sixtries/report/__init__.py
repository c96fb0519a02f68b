"""What people see: the terminal, the HTML report and exports."""
