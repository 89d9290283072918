"""The database: its tables and migrations, the job queue in it, and backups of it."""
