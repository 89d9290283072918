"""From files to a report. It knows no HTTP and no database."""
