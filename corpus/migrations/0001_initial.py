import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("token", models.CharField(max_length=32)),
                ("papers", models.JSONField()),
                ("only_vectors", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Concept",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("type", models.CharField(max_length=16)),
                ("name", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Library",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_change", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Paper",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pmid", models.BigIntegerField(db_index=True, null=True)),
                (
                    "doi",
                    models.CharField(
                        blank=True, db_index=True, help_text="In lower case.", max_length=255
                    ),
                ),
                ("year", models.SmallIntegerField(default=0, help_text="0 where unknown.")),
                ("is_deleted", models.BooleanField(default=False)),
                ("text_revision", models.IntegerField(default=0)),
                ("annotated_with", models.IntegerField(default=0)),
                ("pooled_with", models.IntegerField(default=0)),
                ("encoded_with", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="StageHealth",
            fields=[
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("annotated", "Annotated"),
                            ("pooled", "Pooled"),
                            ("encoded", "Encoded"),
                        ],
                        max_length=10,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("papers_per_second", models.FloatField(null=True)),
                ("problem", models.TextField(blank=True)),
                ("failing_since", models.DateTimeField(null=True)),
                ("last_tried", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("description", models.TextField(blank=True)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("signed_in", "Everyone who is signed in"),
                            ("group", "One group"),
                            ("public", "The public, without signing in"),
                        ],
                        default="signed_in",
                        max_length=10,
                        verbose_name="visible to",
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "group",
                    models.ForeignKey(
                        blank=True,
                        help_text="Counts only where the corpus is visible to one group. Admins see every corpus.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="auth.group",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("annotated", "Annotated"),
                            ("pooled", "Pooled"),
                            ("encoded", "Encoded"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.TextField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("is_active", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("stage"), models.F("fingerprint"), name="one_row_per_model"
                    ),
                    models.UniqueConstraint(
                        models.F("stage"),
                        condition=models.Q(("is_active", True)),
                        name="one_active_model",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PaperAnnotation",
            fields=[
                (
                    "paper",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="annotation",
                        serialize=False,
                        to="corpus.paper",
                    ),
                ),
                (
                    "content",
                    models.TextField(help_text="A biotext.annotation.Annotation, as JSON."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PaperVector",
            fields=[
                (
                    "paper",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="corpus.paper",
                    ),
                ),
                (
                    "space",
                    models.IntegerField(
                        help_text="The id of the encoder's ModelVersion, for both tiers."
                    ),
                ),
                ("content", models.BinaryField(help_text="Little-endian float16.")),
            ],
        ),
        migrations.AddField(
            model_name="paper",
            name="owner",
            field=models.ForeignKey(
                help_text="Set where the paper holds text from a closed corpus's own files.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="corpus.corpus",
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("import_id", models.BigIntegerField()),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="corpus.corpus",
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="corpus.paper",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("import_id", models.BigIntegerField(db_index=True)),
                ("source", models.CharField(max_length=20)),
                ("source_id", models.CharField(blank=True, db_index=True, max_length=255)),
                ("digest", models.CharField(db_index=True, max_length=32)),
                ("is_deletion", models.BooleanField(default=False)),
                ("content", models.TextField(help_text="A corpus.citation.Citation, as JSON.")),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="records",
                        to="corpus.paper",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="corpus_name_in_any_case",
                violation_error_message="A corpus of that name exists already.",
            ),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(
                models.F("annotated_with"),
                models.F("year"),
                condition=models.Q(("is_deleted", False)),
                name="to_annotate",
            ),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(
                models.F("encoded_with"),
                models.F("year"),
                condition=models.Q(("is_deleted", False)),
                name="to_encode",
            ),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(
                models.F("encoded_with"),
                models.F("pooled_with"),
                condition=models.Q(("is_deleted", False)),
                name="to_pool",
            ),
        ),
        migrations.AddConstraint(
            model_name="paper",
            constraint=models.UniqueConstraint(
                models.F("pmid"), condition=models.Q(("owner", None)), name="one_library_paper"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                models.F("corpus"), models.F("paper"), name="once_in_a_corpus"
            ),
        ),
    ]
