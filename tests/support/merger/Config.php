<?php

namespace Yiisoft\Config\Modifier {
    final class RecursiveMerge
    {
        public array $groups;

        public static function groups(string ...$groups): self
        {
            $modifier = new self();
            $modifier->groups = $groups;
            return $modifier;
        }
    }

    final class RemoveFromVendor
    {
        public array $key;
        public string $package;

        public static function keys(array $key): self
        {
            $modifier = new self();
            $modifier->key = $key;
            return $modifier;
        }

        public function package(string $package): self
        {
            $this->package = $package;
            return $this;
        }
    }
}

namespace Yiisoft\Config {
    final class ConfigPaths
    {
        public function __construct(public string $root) {}
    }

    final class Config
    {
        private array $owners = [];

        public function __construct(private ConfigPaths $paths, ?string $environment, private array $modifiers) {}

        public function get(string $group): array
        {
            $params = $group === 'params' ? [] : $this->get('params');
            $built = [];
            foreach ((require "{$this->paths->root}/.merge-plan.php")['/'][$group] as $package => $files) {
                foreach ($files as $file) {
                    $values = (static fn ($path, $params) => require $path)("{$this->paths->root}/vendor/$package/$file", $params);
                    $built = $this->add($built, $values, [], $group, $package, $file);
                }
            }
            return $built;
        }

        private function add(array $built, array $values, array $above, string $group, string $package, string $file): array
        {
            foreach (array_filter($values, 'is_string', ARRAY_FILTER_USE_KEY) as $key => $value) {
                $path = [...$above, $key];
                $name = implode(' => ', $path);
                if (is_array($value) && in_array($group, $this->modifiers[0]->groups)) {
                    $built[$key] = $this->add($built[$key] ?? [], $value, $path, $group, $package, $file);
                } elseif ($owner = $this->owners[$group][$name] ?? null) {
                    throw new \ErrorException(
                        "Duplicate key \"$name\" in the following configs while building \"$group\" group:\n"
                        . " - vendor/$package/$file\n - $owner"
                    );
                } elseif (!in_array(Modifier\RemoveFromVendor::keys($path)->package($package), $this->modifiers)) {
                    $this->owners[$group][$name] = "vendor/$package/$file";
                    $built[$key] = $value;
                }
            }
            return $built;
        }
    }
}
