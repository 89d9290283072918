from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from grader.classroom.database import open_database
from grader.classroom.tables import Table
from grader.settings import Settings


def test_the_migrations_give_the_schema_that_the_code_expects(tmp_path):
    with open_database(Settings(data_dir=tmp_path)).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []
