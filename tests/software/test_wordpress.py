"""Debian's WordPress, with its own database, and with videos uploaded through its own functions."""

import getpass
import os
import shutil
import subprocess

import pytest

CONFIG = """<?php
define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_CHARSET', 'utf8mb4');
define('DB_HOST', 'localhost:%(socket)s'); define('WP_HOME', '%(url)s'); define('WP_SITEURL', '%(url)s');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
INSTALL = """<?php
(new mysqli(null, 'root', '', '', 0, $argv[1]))->query('CREATE DATABASE blog');
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'No requests in tests.'));
wp_install('Kite Club', 'admin', 'admin@example.test', true);
update_option('posts_per_page', 2);
update_option('posts_per_rss', 2);
$wp_rewrite->set_permalink_structure($argv[2]);
flush_rewrite_rules(false);
kses_remove_filters();
foreach (array_slice($argv, 3) as $n => $path) {
    $file = wp_upload_bits(basename($path), null, file_get_contents($path));
    $id = wp_insert_attachment(['post_mime_type' => 'video/mp4', 'post_title' => "File $n"], $file['file']);
    $block = "<!-- wp:video {\\"id\\":$id} --><figure class=\\"wp-block-video\\">"
        . "<video controls src=\\"{$file['url']}\\"></video></figure><!-- /wp:video -->";
    wp_insert_post(['post_title' => "Flight $n & back", 'post_status' => 'publish', 'post_author' => 1,
        'post_date' => "2024-05-1$n 12:00:00", 'post_content' => $n % 2 ? $block : "[video mp4=\\"{$file['url']}\\"]"]);
}
"""


@pytest.fixture
def database(program, daemon, short_folder):
    for needed in "php", "/usr/share/wordpress", "/var/lib/wordpress/wp-content/themes":
        program(needed)
    options = ["--no-defaults", f"--datadir={short_folder}/data", f"--user={getpass.getuser()}"]
    subprocess.run([program("mariadb-install-db"), *options, "--skip-test-db"], check=True, capture_output=True)
    socket = short_folder / "socket"
    daemon([program("mariadbd"), *options, "--skip-networking", "--skip-grant-tables", f"--socket={socket}"], socket)
    return socket


@pytest.mark.parametrize(("permalinks", "feed"), [("", "/?feed=rss2"), ("/%year%/%monthnum%/%postname%/", "/feed/")])
def test_the_front_page_and_the_feed_give_the_same_videos(
    permalinks, feed, program, database, daemon, free_port, ffmpeg, on_host, downloaded_seconds, tmp_path
):
    blog, url, php = tmp_path / "blog", f"http://127.0.0.1:{free_port}", program("php")
    subprocess.run(["cp", "-RL", program("/usr/share/wordpress"), blog], capture_output=True)  # some links dangle
    shutil.copytree(program("/var/lib/wordpress/wp-content/themes"), blog / "wp-content" / "themes", dirs_exist_ok=True)
    (blog / "wp-config.php").write_text(CONFIG % {"socket": database, "url": url})
    (blog / "install.php").write_text(INSTALL)
    videos = [ffmpeg(tmp_path / f"flight-{seconds}.mp4", seconds=seconds) for seconds in range(1, 6)]
    subprocess.run([php, "install.php", database, permalinks, *videos], cwd=blog, check=True)
    daemon(
        [php, "-S", f"127.0.0.1:{free_port}", "-t", blog], free_port, env={**os.environ, "PHP_CLI_SERVER_WORKERS": "4"}
    )

    from_front, from_feed = on_host(url), on_host(url + feed)
    assert downloaded_seconds(from_front) == downloaded_seconds(from_feed) == [1, 2, 3, 4, 5]
    titles = {item.source_id: item.title for item in from_front.items}
    assert titles == {item.source_id: item.title for item in from_feed.items}
    assert sorted(titles.values()) == [f"Flight {n} & back" for n in range(5)]
