"""From a student's files to a report. It knows no HTTP and no database."""
