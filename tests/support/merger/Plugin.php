<?php

namespace Yiisoft\Config;

use Composer\Composer;
use Composer\EventDispatcher\EventSubscriberInterface;
use Composer\IO\IOInterface;
use Composer\Plugin\PluginInterface;
use Composer\Script\Event;

final class Plugin implements PluginInterface, EventSubscriberInterface
{
    public static function getSubscribedEvents(): array
    {
        return ['post-update-cmd' => 'writePlan'];
    }

    public function writePlan(Event $event): void
    {
        $plan = ['params' => []];
        foreach ($event->getComposer()->getRepositoryManager()->getLocalRepository()->getPackages() as $package) {
            foreach ($package->getExtra()['config-plugin'] ?? [] as $group => $files) {
                $plan[$group][$package->getName()] = (array) $files;
            }
        }
        file_put_contents('.merge-plan.php', '<?php return ' . var_export(['/' => $plan], true) . ';');
    }

    public function activate(Composer $composer, IOInterface $io): void {}

    public function deactivate(Composer $composer, IOInterface $io): void {}

    public function uninstall(Composer $composer, IOInterface $io): void {}
}
