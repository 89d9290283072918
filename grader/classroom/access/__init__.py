"""What a person may see and do. All that a student is shown passes through here."""
