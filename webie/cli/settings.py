"""Options whose default is one of webie's settings."""

import click

from webie import config


class SettingOption(click.Option):
    """Reads its `envvar` as every setting is read: from the environment, or else from the project."""

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        return config.setting(str(self.envvar)) or None
