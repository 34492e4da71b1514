import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("size", models.BigIntegerField()),
                ("path", models.TextField(blank=True, help_text="For a file on the server.")),
                (
                    "stamp",
                    models.CharField(
                        blank=True, help_text="Tells if that file changed.", max_length=16
                    ),
                ),
                ("pmids", models.JSONField(default=list)),
                ("entries_done", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="TermTableRow",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="corpus.modelversion",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("receiving", "Receiving"),
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="receiving",
                        max_length=10,
                    ),
                ),
                ("query", models.TextField(blank=True, help_text="For a fetch from PubMed.")),
                ("limit", models.IntegerField(default=0)),
                ("found_in_pubmed", models.IntegerField(null=True)),
                ("added", models.IntegerField(default=0)),
                ("updated", models.IntegerField(default=0)),
                ("duplicates", models.IntegerField(default=0)),
                ("deleted", models.IntegerField(default=0)),
                ("rejected", models.IntegerField(default=0)),
                (
                    "problems",
                    models.JSONField(
                        default=list, help_text="{where, why} for records and for files."
                    ),
                ),
                (
                    "failures",
                    models.JSONField(
                        default=list, help_text="The same, where reading had to stop."
                    ),
                ),
                (
                    "size",
                    models.BigIntegerField(
                        default=0, help_text="In bytes, or for PubMed in papers."
                    ),
                ),
                ("size_done", models.BigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="corpus.corpus",
                    ),
                ),
            ],
        ),
    ]
