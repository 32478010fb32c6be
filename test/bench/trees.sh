#!/bin/sh
# Installs three npm projects, whose lock files differ a little, as 1, 2 and 3 in the current folder.
# It also installs pnpm in "tools", and fills a store for it in "pnpm". What an earlier run installed stays.
set -eu

export npm_config_cache="$PWD/npm" npm_config_ignore_scripts=true npm_config_save_exact=true
export npm_config_audit=false npm_config_fund=false npm_config_prefer_offline=true npm_config_update_notifier=false

# project NAME FROM PACKAGE... starts from the lock file of the project FROM, or from none, and adds the packages.
project() {
	name=$1
	from=$2
	shift 2
	if [ -d "$name" ]; then
		return
	fi
	rm -rf draft
	mkdir draft
	if [ "$from" = none ]; then
		echo '{"name": "fleet", "private": true}' >draft/package.json
	else
		cp "$from/package.json" "$from/package-lock.json" draft/
	fi
	(cd draft && npm install "$@")
	mv draft "$name"
}

project 1 none @mui/material@5.16.7 antd@5.22.5 core-js@3.39.0 date-fns@3.6.0 eslint@8.57.1 express@4.21.2 \
	jest@29.7.0 lodash@4.17.21 react@18.3.1 react-dom@18.3.1 rxjs@7.8.1 typescript@5.6.3 webpack@5.97.1
project 2 1 lodash@4.17.20 zod@3.23.8
project 3 1 express@4.21.1 axios@1.7.9
project tools none pnpm@9.15.4

# The first project once more, as pnpm's lock file, with the store to install it from.
if [ ! -d pnpm ]; then
	rm -rf draft
	mkdir draft
	cp 1/package.json 1/package-lock.json draft/
	(
		export npm_config_cache_dir="$PWD/draft/cache" npm_config_state_dir="$PWD/draft/state"
		export npm_config_store_dir="$PWD/draft/store" PATH="$PWD/tools/node_modules/.bin:$PATH"
		cd draft
		pnpm import
		pnpm install --frozen-lockfile
		rm -rf node_modules cache state package-lock.json
	)
	mv draft pnpm
fi
