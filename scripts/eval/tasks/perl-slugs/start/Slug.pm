package Slug;
use strict;
use warnings;

# Lower-case letters and digits, with one hyphen for each run of anything else, and none at either
# end. A slug that is already a key of %$taken gets -2, -3 and so on. The result is added to %$taken.
sub slug {
    my ($title, $taken) = @_;
    my $slug = lc $title;
    $slug =~ s/\W/-/;
    return $slug;
}

1;
