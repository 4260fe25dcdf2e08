cat > Slug.pm <<'END'
package Slug;

sub slug {
    my ($title, $taken) = @_;
    my $base = join '-', lc($title) =~ /[a-z0-9]+/g;
    my ($slug, $count) = ($base, 1);
    $slug = "$base-" . ++$count while exists $taken->{$slug};
    $taken->{$slug} = 1;
    return $slug;
}

1;
END
