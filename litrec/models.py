import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Role(models.TextChoices):
    RESEARCHER = "researcher"
    CURATOR = "curator"
    ADMIN = "admin"


class User(AbstractUser):
    is_curator = models.BooleanField(default=False)
    email_confirmed = models.BooleanField(
        default=False, help_text="By an admin, a mailed link or the sign-on provider."
    )
    sso_issuer = models.TextField(blank=True)
    sso_subject = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_in_any_case",
                violation_error_message="That username is taken.",
            ),
            models.UniqueConstraint(
                Lower("email"),
                condition=~Q(email=""),
                name="one_account_an_address",
                violation_error_message="Another account has that address.",
            ),
            models.UniqueConstraint(
                "sso_issuer",
                "sso_subject",
                condition=~Q(sso_subject=""),
                name="one_account_an_identity",
            ),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_staff = self.is_superuser or self.is_curator
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])

    @property
    def role(self) -> str:
        if self.is_superuser:
            return Role.ADMIN.value
        return Role.CURATOR.value if self.is_curator else Role.RESEARCHER.value

    @role.setter
    def role(self, role: str) -> None:
        self.is_superuser, self.is_curator = role == Role.ADMIN, role == Role.CURATOR


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


class Token(models.Model):
    """A key to the API. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        secret = f"litrec_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=hashed(secret))
        return secret


class Link(models.Model):
    """A secret address that makes an account or sets a password. Only its hash is kept."""

    class Kind(models.TextChoices):
        """Each is the name of its route."""

        SETUP = "first-admin"
        INVITATION = "join"
        RESET = "new-password"

    class Mail(models.TextChoices):
        NONE = "", "Handed over by an admin"
        WAITING = "waiting", "Waiting to be mailed"
        SENT = "sent", "Mailed"
        REFUSED = "refused", "Not mailed"

    kind = models.CharField(max_length=16, choices=Kind)
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    site_url = models.TextField()
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="links_made")
    expires = models.DateTimeField()
    uses_left = models.IntegerField(default=1)

    email = models.EmailField(blank=True)
    mail = models.CharField(max_length=8, choices=Mail, blank=True)
    mail_error = models.TextField(blank=True)

    role = models.CharField(max_length=10, choices=Role, default=Role.RESEARCHER)
    groups = models.ManyToManyField(Group, related_name="+")

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="resets")
    user_stamp = models.CharField(
        max_length=64, blank=True, help_text="Tells if the password or address has changed since."
    )

    def __str__(self) -> str:
        return self.email or f"link {self.pk}"


class Attempt(models.Model):
    """See `litrec.people.throttle`."""

    key = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(auto_now_add=True)

    is_transient = True

    def __str__(self) -> str:
        return f"attempt {self.pk}"


class SiteKey(models.Model):
    """Django's secret key, unless one is given. In the database, every web node has the same."""

    secret = models.TextField()

    def __str__(self) -> str:
        return "site key"

    @classmethod
    def value(cls) -> str:
        return cls.objects.get_or_create(pk=1, defaults={"secret": secrets.token_urlsafe(50)})[
            0
        ].secret
