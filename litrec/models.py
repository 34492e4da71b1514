import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class User(AbstractUser):
    """A researcher or, with `is_superuser`, an admin."""

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_staff = self.is_superuser
        super().save(*args, **kwargs)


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


class SetupLink(models.Model):
    """The one-time link that creates the first admin. Only its hash is kept."""

    digest = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return "setup link"

    @classmethod
    def issue(cls) -> str | None:
        """A new secret in place of any older one; None where there is an admin."""
        cls.objects.all().delete()
        if has_admin():
            return None
        secret = secrets.token_urlsafe(24)
        cls.objects.create(digest=hashed(secret))
        return secret

    @classmethod
    def is_valid(cls, secret: str) -> bool:
        return not has_admin() and cls.objects.filter(digest=hashed(secret)).exists()


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()
