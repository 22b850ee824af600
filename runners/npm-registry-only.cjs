// Preloaded into npm. A published package can depend on a URL, a repository or a directory. npm's options
// to forbid that differ between releases, so this hook enforces it. It also applies the lockfile's versions and hashes.
const { ChildProcess } = require('node:child_process');
const { readFileSync } = require('node:fs');
const Module = require('node:module');

const originalRequire = Module.prototype.require;

Module.prototype.require = function (id) {
  const loaded = originalRequire.call(this, id);
  if (id !== 'pacote') return loaded;
  // pacote is loaded, so this process is npm and not a version manager that still has to spawn npm.
  ChildProcess.prototype.spawn = () => {
    throw new Error('npm may not spawn a process during an install.');
  };
  const [specs, semver] = ['npm-package-arg', 'semver'].map((name) => originalRequire.call(this, name));
  const { isTrial, locked, integrities } = JSON.parse(readFileSync('package.json', 'utf8'));
  const manifest = async (spec, options) => {
    if (isTrial) throw new Error('The guard is in place.');
    const published = await loaded.manifest(findLockedSpec(spec, locked, semver) ?? spec, options);
    // npm verifies the tarball against `_integrity` when it extracts it.
    const _integrity = integrities[`${published.name}@${published.version}`] ?? published._integrity;
    return { ...restrictToRegistry(published, specs), _integrity };
  };
  return { ...loaded, manifest };
};

/**
 * Returns undefined if no locked version satisfies `spec`, for example after a dependency was added or
 * upgraded.
 */
function findLockedSpec(spec, locked, semver) {
  const { name, type, fetchSpec } = spec.subSpec ?? spec;
  const versions = Object.hasOwn(locked, name)
    ? locked[name].map((candidate) => semver.valid(candidate))
    : [];
  const version = versions.find(
    (candidate) => candidate && (type === 'tag' || semver.satisfies(candidate, fetchSpec)),
  );
  return version && `${name}@${version}`;
}

function restrictToRegistry(published, specs) {
  // A shrinkwrap file can specify any URL for a tarball, so it is ignored.
  const manifest = { ...globalThis.structuredClone(published), _hasShrinkwrap: false };
  for (const kind of ['dependencies', 'optionalDependencies', 'peerDependencies']) {
    for (const [name, spec] of Object.entries(manifest[kind] ?? {})) {
      if (isInRegistry(specs, name, spec)) continue;
      if (!published.optionalDependencies?.[name] && !published.peerDependenciesMeta?.[name]?.optional)
        throw new Error(`${manifest.name} depends on ${name} from outside the registry.`);
      delete manifest[kind][name];
    }
  }
  return manifest;
}

function isInRegistry(specs, name, spec) {
  try {
    return specs.resolve(name, spec).registry === true;
  } catch {
    return false;
  }
}
